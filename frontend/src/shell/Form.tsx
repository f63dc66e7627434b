import { Stack } from "@mantine/core";
import type { ReactNode } from "react";

/** What a form's fields hold, by name. */
export class Fields {
  constructor(private readonly data: FormData) {}

  text(name: string): string {
    return String(this.data.get(name) ?? "");
  }

  number(name: string): number {
    return Number(this.text(name));
  }

  numberOrNull(name: string): number | null {
    return this.text(name) === "" ? null : this.number(name);
  }

  checked(name: string): boolean {
    return this.data.has(name);
  }
}

/** For a NumberInput that counts things. */
export const WHOLE_NUMBER = { required: true, allowDecimal: false, allowNegative: false };

export function Form({ onSubmit, children }: { onSubmit(fields: Fields): void; children: ReactNode }) {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(new Fields(new FormData(event.currentTarget)));
      }}
    >
      <Stack>{children}</Stack>
    </form>
  );
}
