export type Option = [value: string, label: string];

export interface ChoiceProps {
  label: string;
  value: string;
  options: Option[];
  /** More options, under headings. */
  groups?: Record<string, Option[]>;
  /** What to call a value that no option has. */
  otherwise?: string;
  onChoose(value: string): void;
}

export function Choice({ label, value, options, groups = {}, otherwise, onChoose }: ChoiceProps) {
  const isOffered = [...options, ...Object.values(groups).flat()].some(([each]) => each === value);
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => onChoose(event.currentTarget.value)}
    >
      {!isOffered && <option value={value}>{otherwise ?? value}</option>}
      <Options options={options} />
      {Object.entries(groups).map(([heading, some]) => (
        <optgroup key={heading} label={heading}>
          <Options options={some} />
        </optgroup>
      ))}
    </select>
  );
}

/** A choice with its label before it. */
export function Menu(props: ChoiceProps) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the choice is its control
    <label class="menu">
      <span>{props.label}</span>
      <Choice {...props} />
    </label>
  );
}

export function Options({ options }: { options: Option[] }) {
  return options.map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}
