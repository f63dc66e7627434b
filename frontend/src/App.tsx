import { useQuery } from "@tanstack/react-query";
import { type ComponentType, lazy, Suspense } from "react";
import { Redirect, Route, Switch } from "wouter";
import { TokensPage } from "./accounts/TokensPage";
import { UsersPage } from "./accounts/UsersPage";
import type { Project } from "./api/types";
import { ServiceAuditPage } from "./audit/AuditPages";
import { OutboxProvider } from "./outbox/OutboxProvider";
import { NewProjectPage } from "./projects/NewProjectPage";
import { ProjectListPage } from "./projects/ProjectListPage";
import { projectQuery } from "./projects/queries";
import { SetupPage } from "./session/SetupPage";
import { SignInPage } from "./session/SignInPage";
import { sessionQuery, UserContext, useUser } from "./session/session";
import { DeadEnd } from "./shell/DeadEnd";
import { Loaded, Loading } from "./shell/Loaded";

// Apart, so that analysts do not load the charts and admins do not load the map.
const ProjectPage = lazy(() => import("./console/ProjectPage"));
const WorkbenchPage = lazy(() => import("./workbench/WorkbenchPage"));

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
    <Suspense fallback={<Loading />}>
      <Switch>
        <Route path="/" component={ProjectListPage} />
        <Route path="/tokens" component={TokensPage} />
        {is_admin && <Route path="/users" component={UsersPage} />}
        {is_admin && <Route path="/audit" component={ServiceAuditPage} />}
        {is_admin && <Route path="/new" component={NewProjectPage} />}
        <Route path="/projects/:id/label/*?">
          {({ id }) => <WithProject id={id} page={WorkbenchPage} />}
        </Route>
        <Route path="/projects/:id/*?">{({ id }) => <WithProject id={id} page={ProjectPage} />}</Route>
        <Route path="/setup">
          <Redirect to="/" replace />
        </Route>
        <Route>
          <DeadEnd>There is no page for you at this address.</DeadEnd>
        </Route>
      </Switch>
    </Suspense>
  );
}

function WithProject({ id, page: Page }: { id: string; page: ComponentType<{ project: Project }> }) {
  return (
    <Loaded query={useQuery(projectQuery(Number(id)))}>
      {(project) => <Page key={project.id} project={project} />}
    </Loaded>
  );
}
