import { Choice, type Option } from "../../ui/choice";
import { type InputProps, NumberInput, sentenceCase } from "../panels/fields";
import { type Constant, type Type, typeOfConstant, type Value, ZEROS } from "./format";
import type { GraphState } from "./graph-state";

export const TYPE_OPTIONS = Object.keys(ZEROS).map((type): Option => [type, sentenceCase(type)]);

export function ConstantInput({ label, value, onValue }: InputProps<Constant>) {
  if (typeof value === "number")
    return <NumberInput label={label} value={value} onValue={onValue} />;
  if (typeof value === "boolean") {
    return (
      <Choice
        label={label}
        value={String(value)}
        options={["false", "true"].map((each) => [each, each])}
        onChoose={(chosen) => onValue(chosen === "true")}
      />
    );
  }
  return (
    <input
      type="text"
      aria-label={label}
      value={value}
      onInput={(event) => onValue(event.currentTarget.value.toWellFormed())}
    />
  );
}

type ValueProps = InputProps<Value> & { graphState: GraphState };

/** Where a value comes from, and beside that the constant if it is one. */
export function ValueInput({ graphState, label, value, onValue }: ValueProps) {
  const groups = {
    Constant: TYPE_OPTIONS,
    Memory: graphState.memoryNames.map((name): Option => [`memory:${name}`, name]),
    Event: Object.keys(graphState.eventValues).map(
      (name): Option => [`event:${name}`, `event.${name}`],
    ),
  };
  return (
    <>
      <Choice
        label={`${label} from`}
        value={sourceOf(value)}
        options={[]}
        groups={groups}
        otherwise={
          typeof value === "object" ? `${value.memory ?? value.event} (missing)` : undefined
        }
        onChoose={(source) => onValue(valueFrom(source))}
      />
      {typeof value !== "object" && <ConstantInput label={label} value={value} onValue={onValue} />}
    </>
  );
}

function sourceOf(value: Value): string {
  if (typeof value !== "object") return typeOfConstant(value);
  return value.event ? `event:${value.event}` : `memory:${value.memory}`;
}

function valueFrom(source: string): Value {
  const colon = source.indexOf(":");
  return colon < 0 ? ZEROS[source as Type] : { [source.slice(0, colon)]: source.slice(colon + 1) };
}
