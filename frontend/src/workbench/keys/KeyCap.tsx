import type { AriaAttributes } from "react";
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

export function KeyCap({ name, ...aria }: { name: string } & AriaAttributes) {
  const spelled = Object.entries(SYMBOLS).reduce((text, [word, symbol]) => text.replace(word, symbol), name);
  return (
    <kbd className={classes.cap} {...aria}>
      {spelled}
    </kbd>
  );
}
