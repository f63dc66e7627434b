import { Button, Code, CopyButton, Text, TextInput } from "@mantine/core";
import { api } from "@/api/client";
import { usePages } from "@/api/usePages";
import { Aside, Card } from "@/shell/Card";
import { FormDialog, IN_ROW, MAIN } from "@/shell/FormDialog";
import { Paged } from "@/shell/Paged";
import { Rows } from "@/shell/Rows";
import { Shell } from "@/shell/Shell";
import { moment } from "@/shell/wording";

export function TokensPage() {
  const pages = usePages(
    ["tokens"],
    (after) => api.GET("/api/v1/tokens", { params: { query: { after, limit: 50 } } }),
    false,
  );
  return (
    <Shell title="API tokens" narrow>
      <Card title="Your tokens" actions={<NewTokenDialog />}>
        <Aside>
          A token lets a script, or the <Code>tilewise</Code> command, do all that you may do.
        </Aside>
        <Paged pages={pages} empty="You have no tokens.">
          {(tokens) => (
            <Rows
              items={tokens}
              columns={{ name: (token) => token.name, created: (token) => moment(token.created_at) }}
              actions={({ id, name }) => (
                <FormDialog
                  opener="Revoke"
                  look={IN_ROW}
                  title={`Revoke ${name}?`}
                  confirm="Revoke"
                  destructive
                  request={() =>
                    api.DELETE("/api/v1/tokens/{token_id}", { params: { path: { token_id: id } } })
                  }
                >
                  <Text size="sm">Whatever uses it stops working at once.</Text>
                </FormDialog>
              )}
            />
          )}
        </Paged>
      </Card>
    </Shell>
  );
}

function NewTokenDialog() {
  return (
    <FormDialog
      opener="New token"
      look={MAIN}
      title="New token"
      confirm="Create"
      request={(fields) => api.POST("/api/v1/tokens", { body: { name: fields.text("name") } })}
      outcome={({ secret }) => <Secret secret={secret} />}
    >
      <TextInput name="name" label="Name" description="What will use it." required data-autofocus />
    </FormDialog>
  );
}

function Secret({ secret }: { secret: string }) {
  // Browsers offer the clipboard only over HTTPS and on this computer.
  const copy = isSecureContext && (
    <CopyButton value={secret}>
      {({ copied, copy }) => (
        <Button {...IN_ROW} onClick={copy}>
          {copied ? "Copied" : "Copy"}
        </Button>
      )}
    </CopyButton>
  );
  return (
    <TextInput
      label="Token"
      description="Copy it now: it is shown only this once."
      value={secret}
      readOnly
      onFocus={(event) => event.target.select()}
      rightSection={copy}
      rightSectionWidth={76}
    />
  );
}
