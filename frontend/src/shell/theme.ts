import { type CSSVariablesResolver, createTheme } from "@mantine/core";

export const theme = createTheme({
  primaryColor: "ocean",
  primaryShade: { light: 7, dark: 7 },
  respectReducedMotion: true,
  defaultRadius: "md",
  fontFamily: "'Inter Variable', system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif",
  headings: { fontWeight: "600" },
  // biome-ignore format: a palette reads best as a row
  colors: {
    ocean: ["#eaf4fc", "#d5e7f6", "#aacdec", "#7cb2e2", "#579bd9", "#3b82c4", "#2b76bb", "#1f68ab", "#175990", "#0f4873"],
    dark: ["#dde1e7", "#bcc3cd", "#9aa3b0", "#6b7482", "#3a414c", "#2e343d", "#242930", "#1b1f25", "#14171c", "#0e1014"],
  },
  components: {
    Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 600 } },
    Button: { defaultProps: { fw: 500 } },
    InputWrapper: { defaultProps: { withAsterisk: false } },
    Menu: { defaultProps: { shadow: "md", withInitialFocusPlaceholder: false } },
    Modal: {
      defaultProps: {
        centered: true,
        transitionProps: { transition: "fade-down", duration: 120, exitDuration: 0 },
        closeButtonProps: { "aria-label": "Close" },
      },
      styles: { title: { fontWeight: 600, minWidth: 0, lineHeight: 1.3 } },
    },
    NumberInput: { defaultProps: { hideControls: true } },
    Tooltip: { defaultProps: { openDelay: 300, fz: "xs" } },
  },
});

/** Mantine's own dimmed and red text fall short of WCAG AA contrast on white. */
export const colourVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-dimmed": "#5f6975",
    "--mantine-color-red-text": "#c92a2a",
    "--mantine-color-placeholder": "#6b7482",
    "--page-background": "#f5f6f8",
    "--hairline": "var(--mantine-color-gray-3)",
    "--chart-line": "var(--mantine-color-ocean-7)",
    "--warning-text": "#9a5b00",
  },
  dark: {
    "--mantine-color-placeholder": "var(--mantine-color-dark-2)",
    "--page-background": "var(--mantine-color-dark-8)",
    "--hairline": "var(--mantine-color-dark-4)",
    "--chart-line": "var(--mantine-color-ocean-3)",
    "--warning-text": "#f0b84d",
  },
});
