// What the host's two pages share.
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import icon from "../../static/icon.svg";
import "../styles/theme.css";
import "../styles/controls.css";
import "../styles/layout.css";
import "../styles/panels.css";
import "../styles/host.css";

interface HostPageProps {
  /** The world's name, once it is known. */
  world?: string | null;
  purpose: string;
  children: ComponentChildren;
}

export function HostPage({ world, purpose, children }: HostPageProps) {
  const name = world || "Tickreel";
  useEffect(() => {
    document.title = `${name} · ${purpose}`;
  }, [name]);
  return (
    <div class="page-frame host-page">
      <header class="line header host-header">
        <img src={icon} alt="" width={20} height={20} />
        <h1 class="clip">{name}</h1>
        <span class="aside">{purpose}</span>
      </header>
      <main class="fill">{children}</main>
    </div>
  );
}

interface QuestionProps {
  title: string;
  /** The text of its button. */
  action: string;
  onSubmit(fields: FormData): void;
  children: ComponentChildren;
}

/** A small form that stands alone in the page. Its first control gets the focus. */
export function Question({ title, action, onSubmit, children }: QuestionProps) {
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => form.current?.querySelector<HTMLElement>("input, button")?.focus(), [title]);
  const submit = (event: Event) => {
    event.preventDefault();
    onSubmit(new FormData(form.current as HTMLFormElement));
  };
  return (
    <form ref={form} class="stack box question" onSubmit={submit}>
      <h2>{title}</h2>
      {children}
      <button type="submit" class="primary">
        {action}
      </button>
    </form>
  );
}
