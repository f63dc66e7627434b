import { ActionIcon, Button, type ButtonProps, Tooltip } from "@mantine/core";
import { useCallbackRef } from "@mantine/hooks";
import type { LucideIcon } from "lucide-react";
import { memo } from "react";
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

/** Actions are made anew for each tile. Drawing their buttons again would be most of the time to the next. */
export function ActionIconButton({ action: { label, keys, disabled, run }, ...look }: IconProps) {
  return <IconButton {...look} {...{ label, disabled }} shortcut={keys[0]} run={useCallbackRef(run)} />;
}

const IconButton = memo(function IconButton({
  label,
  shortcut,
  disabled,
  run,
  icon: Icon,
  pressed,
  tip = "right",
}: Omit<IconProps, "action"> & Omit<Action, "keys"> & { shortcut: string }) {
  const hint = (
    <>
      {label} <KeyCap name={shortcut} />
    </>
  );
  return (
    <Tooltip label={hint} position={tip} offset={10}>
      <ActionIcon
        size="lg"
        variant={pressed ? "filled" : "subtle"}
        color={pressed ? undefined : "gray"}
        bg={disabled ? "transparent" : undefined}
        aria-label={label}
        aria-pressed={pressed}
        aria-keyshortcuts={shortcut}
        disabled={disabled}
        onClick={() => run()}
      >
        <Icon size={18} />
      </ActionIcon>
    </Tooltip>
  );
});
