import { useQuery } from "@tanstack/react-query";
import { Redirect, Route, Switch } from "wouter";
import { TokensPage } from "./accounts/TokensPage";
import { UsersPage } from "./accounts/UsersPage";
import { ServiceAuditPage } from "./audit/AuditPages";
import { OutboxProvider } from "./outbox/OutboxProvider";
import { NewProjectPage } from "./projects/NewProjectPage";
import { ProjectListPage } from "./projects/ProjectListPage";
import { projectQuery } from "./projects/queries";
import { SetupPage } from "./session/SetupPage";
import { SignInPage } from "./session/SignInPage";
import { sessionQuery, UserContext, useUser } from "./session/session";
import { DeadEnd } from "./shell/DeadEnd";
import { Loaded } from "./shell/Loaded";

// Apart, so that analysts do not load the charts and admins do not load the map.
const PAGES = {
  console: () => import("./console/ProjectPage"),
  workbench: () => import("./workbench/WorkbenchPage"),
};

export function App() {
  return (
    <Loaded query={useQuery(sessionQuery)}>
      {(user) =>
        user ? (
          <UserContext value={user} key={user.id}>
            <OutboxProvider>
              <SignedInPages />
            </OutboxProvider>
          </UserContext>
        ) : (
          <Switch>
            <Route path="/setup" component={SetupPage} />
            <Route component={SignInPage} />
          </Switch>
        )
      }
    </Loaded>
  );
}

function SignedInPages() {
  const { is_admin } = useUser();
  return (
    <Switch>
      <Route path="/" component={ProjectListPage} />
      <Route path="/tokens" component={TokensPage} />
      {is_admin && <Route path="/users" component={UsersPage} />}
      {is_admin && <Route path="/audit" component={ServiceAuditPage} />}
      {is_admin && <Route path="/new" component={NewProjectPage} />}
      <Route path="/projects/:id/label/*?">{({ id }) => <WithProject id={id} page="workbench" />}</Route>
      <Route path="/projects/:id/*?">{({ id }) => <WithProject id={id} page="console" />}</Route>
      <Route path="/setup">
        <Redirect to="/" replace />
      </Route>
      <Route>
        <DeadEnd>There is no page for you at this address.</DeadEnd>
      </Route>
    </Switch>
  );
}

/** Fetches the project and the page's code at once. Suspense would also keep its spinner for 300 ms. */
function WithProject({ id, page }: { id: string; page: keyof typeof PAGES }) {
  const project = useQuery(projectQuery(Number(id)));
  const code = useQuery({
    queryKey: ["code", page],
    queryFn: async () => ({ Page: (await PAGES[page]()).default }),
    staleTime: "static",
    gcTime: Number.POSITIVE_INFINITY,
  });
  return (
    <Loaded query={project}>
      {(shown) => <Loaded query={code}>{({ Page }) => <Page key={shown.id} project={shown} />}</Loaded>}
    </Loaded>
  );
}
