import { useWindowEvent } from "@mantine/hooks";

/** Something the analyst can do. The keyboard, the buttons and the list of keys all come from these. */
export interface Action {
  label: string;
  /** As `keyOf` spells them. The first is the one shown on buttons. */
  keys: [string, ...string[]];
  /** Is told the key, unless a button ran it. */
  run(key?: string): void;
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

const ARROWS = { ArrowLeft: [-1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowRight: [1, 0] } as const;

/** One action on all four arrows. */
export function arrowAction(
  label: string,
  modifier: "" | "Shift+",
  move: (right: number, down: number) => void,
): Action {
  return {
    label,
    keys: Object.keys(ARROWS).map((arrow) => modifier + arrow) as Action["keys"],
    repeats: true,
    run(key = "") {
      const [right, down] = ARROWS[key.slice(modifier.length) as keyof typeof ARROWS];
      move(right, down);
    },
  };
}

/** Spells a press as "B", "?", "Shift+R", "Space" or "Ctrl+Shift+Z". Command counts as Ctrl. */
export function keyOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }: KeyPress): string {
  const nonLatinLetter = /^\p{L}$/u.test(key) && !/[a-z]/i.test(key) && code.startsWith("Key");
  const spelled = key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
  const name = nonLatinLetter ? code.slice("Key".length) : spelled;
  // Many layouts need Shift for a digit, and AltGr or Option for a bracket.
  if (altKey) return /^[^A-Z0-9]$/.test(name) ? name : `Alt+${name}`;
  const shifted = shiftKey && /^[A-Z]/.test(name);
  return `${ctrlKey || metaKey ? "Ctrl+" : ""}${shifted ? "Shift+" : ""}${name}`;
}

function isOn({ target }: Event, selector: string): boolean {
  return target instanceof Element && target.closest(selector) !== null;
}

/** Whether the focused control has its own use for the key. */
function belongsToControl(event: KeyboardEvent, key: string): boolean {
  if (isOn(event, "input[type=search], textarea")) return true;
  if (key.startsWith("Arrow")) return isOn(event, "[role=slider], select");
  return (key === "Enter" || key === "Space") && isOn(event, "button, a, input, select");
}

export function useActionKeys(actions: Action[]): void {
  // A clicked button must not take the focus, or the next Enter would press it instead of submitting.
  useWindowEvent("mousedown", (event) => isOn(event, "button, a") && event.preventDefault());
  // A switch is given the focus after the click, by its label.
  useWindowEvent("pointerup", () =>
    setTimeout(() => document.querySelector<HTMLElement>("[role=switch]:focus")?.blur()),
  );
  useWindowEvent("keydown", (event) => {
    const key = keyOf(event);
    if (belongsToControl(event, key)) {
      if (event.repeat && key === "Enter") event.preventDefault(); // or it would press a button again and again
      return;
    }
    const action = actions.find(({ keys }) => keys.includes(key));
    if (!action || (key === "Ctrl+C" && getSelection()?.toString())) return;
    event.preventDefault();
    if (!action.disabled && (action.repeats || !event.repeat)) action.run(key);
  });
}
