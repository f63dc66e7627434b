/** Okabe and Ito's palette, which stays distinct with colour blindness; brightest on imagery first. */
const PALETTE = ["#f0e442", "#56b4e9", "#e69f00", "#cc79a7", "#009e73", "#d55e00", "#0072b2"];

export function classColour(classes: string[], className: string): string {
  return PALETTE[classes.indexOf(className) % PALETTE.length] ?? "#ffffff";
}
