import type { ComponentChildren } from "preact";

interface FileButtonProps {
  label: string;
  children: ComponentChildren;
  onFiles(files: [File, ...File[]]): void;
  id?: string;
  title?: string;
  multiple?: boolean;
}

export function FileButton({ label, children, onFiles, ...attributes }: FileButtonProps) {
  const onChange = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    const [first, ...others] = input.files ?? [];
    if (first) onFiles([first, ...others]);
    input.value = ""; // so that the same file can be chosen again
  };
  return (
    <label class="button file-button">
      {children}
      <input type="file" aria-label={label} onChange={onChange} {...attributes} />
    </label>
  );
}
