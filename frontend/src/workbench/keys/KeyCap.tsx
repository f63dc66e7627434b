import classes from "./KeyCap.module.css";

const SYMBOLS: Record<string, string> = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
};

export function KeyCap({ name }: { name: string }) {
  const spelled = navigator.platform.startsWith("Mac") ? name.replace("Ctrl+", "⌘") : name;
  return <kbd className={classes.cap}>{SYMBOLS[name] ?? spelled}</kbd>;
}
