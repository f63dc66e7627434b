import { useWindowEvent } from "@mantine/hooks";

/** Something the analyst can do. The keyboard, the buttons and the list of keys all come from these. */
export interface Action {
  label: string;
  /** As `keyOf` spells them. The first is the one shown on buttons. */
  keys: [string, ...string[]];
  run(): void;
  /** Whether holding the key down repeats it. Never for an answer. */
  repeats?: boolean;
  disabled?: boolean;
}

export interface ActionGroup {
  title: string;
  actions: Action[];
  /** What the mouse does, as [gesture, effect]. */
  gestures?: [string, string][];
}

type KeyPress = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

/** Spells a press as "B", "?", "Enter" or "Ctrl+Shift+Z". Command counts as Ctrl. */
export function keyOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }: KeyPress): string {
  const nonLatinLetter = /^\p{L}$/u.test(key) && !/[a-z]/i.test(key) && code.startsWith("Key");
  const name = nonLatinLetter ? code.slice("Key".length) : key.length === 1 ? key.toUpperCase() : key;
  // Many layouts need AltGr or Option to type a bracket.
  if (altKey) return /^[^A-Z0-9]$/.test(name) ? name : `Alt+${name}`;
  return ctrlKey || metaKey ? `Ctrl+${shiftKey ? "Shift+" : ""}${name}` : name;
}

function isOnControl({ target }: Event): boolean {
  return target instanceof Element && target.closest("button, a") !== null;
}

export function useActionKeys(actions: Action[]): void {
  // A clicked button must not take the focus, or the next Enter would press it instead of submitting.
  useWindowEvent("mousedown", (event) => isOnControl(event) && event.preventDefault());
  useWindowEvent("keydown", (event) => {
    const key = keyOf(event);
    if (key === "Enter" && isOnControl(event)) {
      if (event.repeat) event.preventDefault(); // or a held Enter would press the button again and again
      return;
    }
    const action = actions.find(({ keys }) => keys.includes(key));
    if (!action) return;
    event.preventDefault();
    if (!action.disabled && (action.repeats || !event.repeat)) action.run();
  });
}
