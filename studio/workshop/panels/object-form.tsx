// The parts of an object's form.
import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { FormChoices, LinkChoice } from "../../python/messages";
import type { Sheet } from "../state/form-state";
import { CodeEditor } from "./editor-pane";
import { Choice, Field, FlawNote, type Option, sentenceCase } from "./fields";

interface Props {
  offer: FormChoices;
  sheet: Sheet;
}

export function Appearance({ offer, sheet }: Props) {
  const { name, look } = sheet.form.value;
  return (
    <div class="form-section">
      <Field label="Name">
        <input
          type="text"
          aria-label="Name"
          placeholder={sheet.id}
          value={name}
          onInput={(event) => sheet.change({ name: event.currentTarget.value.toWellFormed() })}
        />
      </Field>
      <FlawNote flaw={sheet.flawIn("name")} />
      <Field label="Look">
        <Choice
          label="Look"
          value={look}
          options={offer.looks.map((each) => [each, sentenceCase(each)])}
          onChoose={(chosen) => sheet.change({ look: chosen })}
        />
      </Field>
      <FlawNote flaw={sheet.flawIn("look")} />
      <Swatches offer={offer} sheet={sheet} label="Active" field="active_finish" />
      <Swatches offer={offer} sheet={sheet} label="Inactive" field="inactive_finish" />
      <FlawNote flaw={sheet.flawIn("finishes")} />
    </div>
  );
}

type SwatchesProps = Props & { label: string; field: "active_finish" | "inactive_finish" };

function Swatches({ offer, sheet, label, field }: SwatchesProps) {
  return (
    <Field label={label}>
      <div class="swatches" role="radiogroup" aria-label={`${label} finish`}>
        {Object.entries(offer.finishes).map(([finish, color]) => (
          <input
            key={finish}
            type="radio"
            name={field}
            aria-label={sentenceCase(finish)}
            title={sentenceCase(finish)}
            style={{ backgroundColor: color }}
            checked={sheet.form.value[field] === finish}
            onChange={() => sheet.change({ [field]: finish })}
          />
        ))}
      </div>
    </Field>
  );
}

export function BehaviorChoice({ offer, sheet }: Props) {
  const kind = sheet.form.value.behavior?.kind ?? "none";
  const options = offer.recipes.map(({ name, start }): Option => [start.kind, name]);
  if (sheet.view.value.form.behavior?.kind === "module") options.push(["module", "Python module"]);
  const recipe = offer.recipes.find(({ start }) => start.kind === kind);
  return (
    <div class="form-section">
      <Field label="Behavior">
        <Choice
          label="Behavior"
          value={kind}
          options={options}
          onChoose={(chosen) => sheet.chooseBehavior(chosen)}
        />
      </Field>
      <p class="aside">{recipe?.summary ?? "The room's operator has written it."}</p>
    </div>
  );
}

export function Links({ sheet }: { sheet: Sheet }) {
  const kind = sheet.form.value.behavior?.kind ?? "none";
  const shown = sheet.view.value.links.filter(
    ({ behaviors }) => behaviors.length === 0 || behaviors.includes(kind),
  );
  if (shown.length === 0) return null;
  return (
    <div class="form-section">
      {shown.map((choice) => (
        <LinkBoxes key={choice.link} sheet={sheet} choice={choice} />
      ))}
    </div>
  );
}

function LinkBoxes({ sheet, choice }: { sheet: Sheet; choice: LinkChoice }) {
  const { link, label, options } = choice;
  const linked = sheet.form.value.links[link] ?? [];
  const toggle = (id: string) => {
    const others = linked.includes(id) ? linked.filter((each) => each !== id) : [...linked, id];
    sheet.change({ links: { [link]: others } });
  };
  const isAmbiguous = (name: string) => options.filter((each) => each.name === name).length > 1;
  return (
    <fieldset class="links">
      <legend>{label}</legend>
      {options.length === 0 && <p class="aside">The world has nothing that fits yet.</p>}
      <div>
        {options.map(({ id, name }) => (
          <label key={id} class="check">
            <input type="checkbox" checked={linked.includes(id)} onChange={() => toggle(id)} />
            <span class="clip">{name}</span>
            {isAmbiguous(name) && <span class="aside">{id}</span>}
          </label>
        ))}
      </div>
      <FlawNote flaw={sheet.flawIn(link)} />
    </fieldset>
  );
}

export function MoreSettings({ sheet }: { sheet: Sheet }) {
  const { settings, behavior } = sheet.form.value;
  return (
    <>
      {typeof behavior?.options === "string" && (
        <JsonDisclosure
          key={behavior.kind}
          sheet={sheet}
          field="options"
          label="Behavior options"
          text={behavior.options}
          onText={(options) => sheet.changeBehavior({ options })}
        />
      )}
      <JsonDisclosure
        sheet={sheet}
        field="settings"
        label="Other settings"
        text={settings}
        onText={(text) => sheet.change({ settings: text })}
      />
    </>
  );
}

interface JsonDisclosureProps {
  sheet: Sheet;
  field: "options" | "settings";
  label: string;
  text: string;
  onText(text: string): void;
}

function JsonDisclosure({ sheet, field, label, text, onText }: JsonDisclosureProps) {
  const isOpen = useSignal(false);
  const flaw = sheet.flawIn(field);
  useEffect(() => {
    if (flaw) isOpen.value = true;
  }, [flaw]);
  return (
    <details
      class="json-disclosure"
      open={isOpen.value}
      onToggle={(event) => (isOpen.value = event.currentTarget.open)}
    >
      <summary>
        {label} <span class="aside">JSON</span>
      </summary>
      {isOpen.value && <CodeEditor label={label} text={text} flaw={flaw} isSmall onText={onText} />}
      <FlawNote flaw={flaw} />
    </details>
  );
}
