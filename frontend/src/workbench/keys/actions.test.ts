import { expect, test } from "vitest";
import { keyOf } from "./actions";

const plain = { code: "", ctrlKey: false, metaKey: false, altKey: false, shiftKey: false };

test.each([
  ["Caps Lock", { key: "B" }, "B"],
  ["Shift and a letter", { key: "R", shiftKey: true }, "Shift+R"],
  ["a question mark", { key: "?", shiftKey: true }, "?"],
  ["a digit that needs Shift", { key: "1", shiftKey: true }, "1"],
  ["a bracket that needs AltGr", { key: "[", ctrlKey: true, altKey: true }, "["],
  ["a Cyrillic layout", { key: "с", code: "KeyC" }, "C"],
  ["Command on a Mac", { key: "z", metaKey: true, shiftKey: true }, "Ctrl+Shift+Z"],
  ["copying, which must not answer", { key: "c", ctrlKey: true }, "Ctrl+C"],
  ["the browser's way back, which must not pan", { key: "ArrowLeft", altKey: true }, "Alt+ArrowLeft"],
])("a key is spelled rightly with %s", (_, press, spelled) => {
  expect(keyOf({ ...plain, ...press })).toBe(spelled);
});
