import { Textarea, TextInput } from "@mantine/core";

export function NameField({ name }: { name?: string }) {
  return (
    <TextInput name="name" label="Name" defaultValue={name} autoComplete="off" autoFocus={!name} required />
  );
}

export function GuideField({ guide }: { guide?: string }) {
  return (
    <Textarea
      name="guide"
      label="Labelling guide"
      description="Shown to analysts beside every tile: what counts, and what does not."
      defaultValue={guide}
      rows={guide ? 6 : 2}
      resize="vertical"
    />
  );
}

/** The names in a list that was typed with commas. */
export function listed(text: string): string[] {
  return text.split(",").flatMap((name) => name.trim() || []);
}
