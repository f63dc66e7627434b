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

interface Props {
  onSubmit(fields: Fields): void;
  /** For what cannot be undone: Enter in a field does not submit it. */
  deliberate?: boolean;
  children: ReactNode;
}

export function Form({ onSubmit, deliberate, children }: Props) {
  return (
    <form
      onKeyDown={(event) => {
        if (deliberate && event.key === "Enter" && !(event.target instanceof HTMLButtonElement))
          event.preventDefault();
      }}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(new Fields(new FormData(event.currentTarget)));
      }}
    >
      <Stack>{children}</Stack>
    </form>
  );
}
