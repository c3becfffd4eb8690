// The pages for when there is nothing to work on.
import type { ComponentChildren } from "preact";
import type { Stopped } from "../../python/client";
import { Waiting } from "../../ui/waiting";
import { showHome } from "../navigation";
import { TitleBar } from "./title-bar";

interface PageProps {
  text: string;
  /** Buttons. */
  children?: ComponentChildren;
}

export function explainEnd({ why, message }: Stopped): string {
  if (why === "stalled") return "Python made no progress for a minute, and was stopped.";
  const cause = message && ` (${message})`;
  return why === "not-started" ? `Python did not start${cause}.` : `Python has ended${cause}.`;
}

export function ErrorPage({ title, text, children }: PageProps & { title: string }) {
  return (
    <Page buttons={children}>
      <h2>{title}</h2>
      <p role="alert">{text}</p>
    </Page>
  );
}

export function LoadingPage({ text, children }: PageProps) {
  return (
    <Page buttons={children}>
      <Waiting>{text}</Waiting>
    </Page>
  );
}

function Page({ buttons, children }: { buttons: ComponentChildren; children: ComponentChildren }) {
  return (
    <>
      <TitleBar onLeave={showHome} />
      <main class="page">
        <div class="stack page-column">
          <div class="stack outcome">
            {children}
            <div class="wrap-line">{buttons}</div>
          </div>
        </div>
      </main>
    </>
  );
}
