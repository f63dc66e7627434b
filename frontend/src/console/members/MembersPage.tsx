import { Autocomplete, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { api, bodyOf, inProject } from "@/api/client";
import type { Project, Role } from "@/api/types";
import { useChange } from "@/api/useChange";
import { projectKey } from "@/projects/queries";
import { ROLES } from "@/projects/roles";
import { useUser } from "@/session/session";
import { Aside, Card } from "@/shell/Card";
import { Failure } from "@/shell/Failure";
import { FormDialog, IN_ROW, MAIN } from "@/shell/FormDialog";
import { Options } from "@/shell/Options";
import { Paged } from "@/shell/Paged";
import { Rows } from "@/shell/Rows";
import { Columns, type Standing } from "../pages";

const PATH = "/api/v1/projects/{project_id}/members";

const RIGHTS: Record<Role, string> = {
  analyst: "Labels tiles, and sees how the project stands.",
  reviewer: "Also browses and exports labels, examines models, and overrules analysts.",
  admin: "Also changes scenes, budget, models, members and settings.",
};

export function MembersPage({ project }: Standing) {
  const { data, error } = useQuery({
    queryKey: [...projectKey(project.id), "members"],
    queryFn: () => bodyOf(api.GET(PATH, inProject(project.id))),
  });
  const setRole = useChange((body: { name: string; role: Role }) =>
    api.POST(PATH, { ...inProject(project.id), body }),
  );
  const pending = setRole.isPending ? setRole.variables : undefined;
  return (
    <Columns side={<RolesCard />}>
      <Card
        title="Members"
        actions={<AddDialog project={project} members={data?.map(({ name }) => name) ?? []} />}
      >
        <Failure error={setRole.error} />
        <Paged
          pages={{ items: data, error }}
          empty="Nobody has a role here yet. Admins of everything need none."
        >
          {(members) => (
            <Rows
              items={members.map((member) => ({ ...member, id: member.user_id }))}
              columns={{
                name: ({ name }) => name,
                role: ({ name, role }) => (
                  <Options
                    aria-label={`Role of ${name}`}
                    size="xs"
                    w={130}
                    of={ROLES}
                    value={pending?.name === name ? pending.role : role}
                    onChange={(role) => setRole.mutate({ name, role })}
                  />
                ),
              }}
              actions={({ name, user_id }) => (
                <FormDialog
                  opener="Remove"
                  look={IN_ROW}
                  title={`Remove ${name}?`}
                  confirm="Remove"
                  destructive
                  request={() =>
                    api.DELETE(`${PATH}/{user_id}`, { params: { path: { project_id: project.id, user_id } } })
                  }
                >
                  <Text size="sm">Their labels stay. The tiles that they hold go back to the queue.</Text>
                </FormDialog>
              )}
            />
          )}
        </Paged>
      </Card>
    </Columns>
  );
}

function RolesCard() {
  return (
    <Card title="Roles">
      {Object.entries(ROLES).map(([role, name]) => (
        <div key={role}>
          <Text size="sm" fw={600}>
            {name}
          </Text>
          <Aside>{RIGHTS[role as Role]}</Aside>
        </div>
      ))}
    </Card>
  );
}

function AddDialog({ project, members }: { project: Project; members: string[] }) {
  return (
    <FormDialog
      opener="Add member"
      look={MAIN}
      title="New member"
      confirm="Add"
      request={(fields) =>
        api.POST(PATH, {
          ...inProject(project.id),
          body: { name: fields.text("name"), role: fields.text("role") as Role },
        })
      }
    >
      <UserField except={members} />
      <Options name="role" label="Role" of={ROLES} />
    </FormDialog>
  );
}

/** Offers the first page of users to those who may list them. Any name can be typed. */
function UserField({ except }: { except: string[] }) {
  const { is_admin } = useUser();
  const users = useQuery({
    queryKey: ["users"],
    queryFn: () => bodyOf(api.GET("/api/v1/users")),
    enabled: is_admin,
  });
  return (
    <Autocomplete
      name="name"
      label="User"
      description={
        is_admin
          ? "New users are added under Users, in the menu at the top right."
          : "The name that they sign in with."
      }
      data={users.data?.items.flatMap((user) =>
        user.is_admin || except.includes(user.name) ? [] : user.name,
      )}
      limit={5}
      openOnFocus={false}
      required
      data-autofocus
    />
  );
}
