import { ActionIcon, Button, type ButtonProps, Tooltip } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import type { Action } from "./actions";
import { KeyCap } from "./KeyCap";

export function ActionButton({ action, ...props }: { action: Action } & ButtonProps) {
  return (
    <Button
      variant="default"
      fullWidth
      justify="space-between"
      fw={500}
      px="sm"
      rightSection={<KeyCap name={action.keys[0]} aria-hidden />}
      styles={{ label: { flex: 1 } }}
      aria-keyshortcuts={action.keys[0]}
      disabled={action.disabled}
      // The second half of a double click would answer the next tile.
      onClick={(event) => event.detail !== 2 && action.run()}
      {...props}
    >
      {action.label}
    </Button>
  );
}

interface IconProps {
  action: Action;
  icon: LucideIcon;
  pressed?: boolean;
  tip?: "right" | "top" | "bottom";
}

export function ActionIconButton({ action, icon: Icon, pressed, tip = "right" }: IconProps) {
  const label = (
    <>
      {action.label} <KeyCap name={action.keys[0]} />
    </>
  );
  return (
    <Tooltip label={label} position={tip} offset={10}>
      <ActionIcon
        size="lg"
        variant={pressed ? "filled" : "subtle"}
        color={pressed ? undefined : "gray"}
        bg={action.disabled ? "transparent" : undefined}
        aria-label={action.label}
        aria-pressed={pressed}
        aria-keyshortcuts={action.keys[0]}
        disabled={action.disabled}
        onClick={() => action.run()}
      >
        <Icon size={18} />
      </ActionIcon>
    </Tooltip>
  );
}
