import classes from "./KeyCap.module.css";

const SYMBOLS = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  "Shift+": "⇧",
  ...(navigator.platform.startsWith("Mac") && { "Ctrl+": "⌘" }),
};

export function KeyCap({ name }: { name: string }) {
  const spelled = Object.entries(SYMBOLS).reduce((text, [word, symbol]) => text.replace(word, symbol), name);
  return <kbd className={classes.cap}>{spelled}</kbd>;
}
