import type { Fact } from "../python/messages";
import type { Verification } from "../session/verification";
import type { Viewing } from "../session/viewing";
import { Waiting } from "../ui/waiting";

export function Report({ verification }: { verification: Verification }) {
  if (verification.verdict.value === null)
    return <Waiting>The report comes with the verdict.</Waiting>;
  return (
    <div class="scroller padded" tabIndex={0}>
      <p>{verification.message.value}</p>
      <Facts facts={verification.conclusion.value?.facts ?? []} />
      <p class="aside">
        A downloaded report holds no state, payload, note or exception text, unless you tick
        Details.
      </p>
    </div>
  );
}

export function ReelFacts({ viewing }: { viewing: Viewing }) {
  return (
    <div class="scroller padded" tabIndex={0}>
      <Facts facts={viewing.outline.facts} />
    </div>
  );
}

function Facts({ facts }: { facts: Fact[] }) {
  if (facts.length === 0) return null;
  return (
    <dl class="facts">
      {facts.map(({ label, text }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{text}</dd>
        </div>
      ))}
    </dl>
  );
}
