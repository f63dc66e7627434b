import { Component, type ReactNode } from "react";
import { DeadEnd } from "./DeadEnd";

export class CrashBoundary extends Component<{ children: ReactNode }, { crashed: boolean }> {
  state = { crashed: false };

  static getDerivedStateFromError() {
    return { crashed: true };
  }

  render() {
    if (!this.state.crashed) return this.props.children;
    return <DeadEnd>This page could not be shown. Your labels and drawing are kept.</DeadEnd>;
  }
}
