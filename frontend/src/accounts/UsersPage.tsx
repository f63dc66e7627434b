import { Badge, Checkbox, Text, TextInput } from "@mantine/core";
import { api } from "@/api/client";
import type { User } from "@/api/types";
import { usePages } from "@/api/usePages";
import { NewPassword } from "@/session/NewPassword";
import { useUser } from "@/session/session";
import { Aside, Card } from "@/shell/Card";
import { FormDialog, IN_ROW, MAIN } from "@/shell/FormDialog";
import { Paged } from "@/shell/Paged";
import { Rows } from "@/shell/Rows";
import { Shell } from "@/shell/Shell";

export function UsersPage() {
  const pages = usePages(
    ["users"],
    (after) => api.GET("/api/v1/users", { params: { query: { after, limit: 50 } } }),
    false,
  );
  return (
    <Shell title="Users" narrow>
      <Card title="Users" actions={<NewUserDialog />}>
        <Aside>Nobody can sign up. Add a user here, then give them a role on a project's Members page.</Aside>
        <Paged pages={pages} empty="There are no more users.">
          {(users) => (
            <Rows
              items={users}
              columns={{
                name: (user) => user.name,
                access: (user) =>
                  user.disabled ? (
                    "Disabled"
                  ) : user.is_admin ? (
                    <Badge>Admin of everything</Badge>
                  ) : (
                    "By project"
                  ),
              }}
              actions={(user) => (
                <>
                  <AccessDialog user={user} />
                  <PasswordDialog user={user} />
                </>
              )}
            />
          )}
        </Paged>
      </Card>
    </Shell>
  );
}

function NewUserDialog() {
  return (
    <FormDialog
      opener="Add user"
      look={MAIN}
      title="New user"
      confirm="Add"
      request={(fields) =>
        api.POST("/api/v1/users", {
          body: {
            name: fields.text("name"),
            password: fields.text("password"),
            is_admin: fields.checked("admin"),
          },
        })
      }
    >
      <TextInput name="name" label="Name" autoComplete="off" required data-autofocus />
      <NewPassword />
      <AdminChoice />
    </FormDialog>
  );
}

function AccessDialog({ user }: { user: User }) {
  return (
    <FormDialog
      opener="Change access"
      look={IN_ROW}
      title={`Access of ${user.name}`}
      confirm="Save"
      request={(fields) =>
        api.PATCH("/api/v1/users/{user_id}", {
          params: { path: { user_id: user.id } },
          body: { is_admin: fields.checked("admin"), disabled: fields.checked("disabled") },
        })
      }
    >
      <AdminChoice chosen={user.is_admin} />
      <Checkbox
        name="disabled"
        label="Disabled"
        description="Signs them out and revokes their tokens. Their labels stay."
        defaultChecked={user.disabled}
      />
    </FormDialog>
  );
}

function AdminChoice({ chosen }: { chosen?: boolean }) {
  return (
    <Checkbox
      name="admin"
      label="Admin of everything"
      description="Runs every project, creates projects and adds users."
      defaultChecked={chosen}
    />
  );
}

function PasswordDialog({ user }: { user: User }) {
  const own = useUser().id === user.id;
  return (
    <FormDialog
      opener="Set password"
      look={IN_ROW}
      title={`New password for ${user.name}`}
      confirm="Save"
      request={(fields) =>
        api.PUT("/api/v1/users/{user_id}/password", {
          params: { path: { user_id: user.id } },
          body: { password: fields.text("password") },
        })
      }
    >
      <NewPassword />
      <Text size="sm">
        This signs {own ? "you" : "them"} out everywhere and revokes {own ? "your" : "their"} tokens.
      </Text>
    </FormDialog>
  );
}
