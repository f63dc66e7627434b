import "@fontsource-variable/inter/wght.css";
import "@mantine/core/styles.css";
import "./shell/page.css";
import { MantineProvider } from "@mantine/core";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { queryClient } from "./api/queryClient";
import { signOutWhenExpired } from "./session/session";
import { CrashBoundary } from "./shell/CrashBoundary";
import { colourVariables, theme } from "./shell/theme";

signOutWhenExpired();

createRoot(document.getElementById("root") as HTMLElement).render(
  <MantineProvider theme={theme} cssVariablesResolver={colourVariables} defaultColorScheme="auto">
    <QueryClientProvider client={queryClient}>
      <CrashBoundary>
        <App />
      </CrashBoundary>
    </QueryClientProvider>
  </MantineProvider>,
);
