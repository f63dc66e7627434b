import { NativeSelect, type NativeSelectProps } from "@mantine/core";

interface Props<Value extends string> extends Omit<NativeSelectProps, "data" | "onChange"> {
  /** Each value, and the words for it. */
  of: Partial<Record<Value, string>>;
  onChange?(value: Value): void;
}

export function Options<Value extends string>({ of, onChange, ...select }: Props<Value>) {
  return (
    <NativeSelect
      {...select}
      data={Object.entries(of).map(([value, label]) => ({ value, label: String(label) }))}
      onChange={(event) => onChange?.(event.target.value as Value)}
    />
  );
}
