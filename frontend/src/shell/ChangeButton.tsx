import { Button, type ButtonProps, Popover } from "@mantine/core";
import type { Reply } from "@/api/client";
import { useChange } from "@/api/useChange";
import { Failure } from "./Failure";
import { IN_HEADING } from "./FormDialog";

interface Props {
  request(): Reply<unknown>;
  look?: ButtonProps;
  children: string;
}

/** A change that needs no form and no second thought. A refusal shows beside it. */
export function ChangeButton({ request, look = IN_HEADING, children }: Props) {
  const change = useChange(request);
  return (
    <Popover opened={change.isError} onDismiss={change.reset} position="bottom-end" withRoles={false}>
      <Popover.Target>
        <Button {...look} loading={change.isPending} onClick={() => change.mutate()}>
          {children}
        </Button>
      </Popover.Target>
      <Popover.Dropdown p={0} maw={360}>
        <Failure error={change.error} />
      </Popover.Dropdown>
    </Popover>
  );
}
