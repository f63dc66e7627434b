import { Button, Group } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { PenLine } from "lucide-react";
import type { ComponentType } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import type { Project, Role } from "@/api/types";
import { ProjectAuditPage } from "@/audit/AuditPages";
import { projectQuery, statusQuery } from "@/projects/queries";
import { hasRole } from "@/projects/roles";
import { SyntheticBadge } from "@/projects/SyntheticBadge";
import { Empty } from "@/shell/Card";
import { Failure } from "@/shell/Failure";
import { Loaded } from "@/shell/Loaded";
import { Shell } from "@/shell/Shell";
import { AreasPage } from "./areas/AreasPage";
import { PredictionsPage } from "./exports/PredictionsPage";
import { AddScenesPage } from "./intake/AddScenesPage";
import { JobsPage } from "./jobs/JobsPage";
import { ImportPage } from "./labels/ImportPage";
import { LabelsPage } from "./labels/LabelsPage";
import { MembersPage } from "./members/MembersPage";
import { ModelsPage } from "./models/ModelsPage";
import { OverviewPage } from "./overview/OverviewPage";
import classes from "./ProjectPage.module.css";
import { pathIn, type Standing } from "./pages";
import { QualityPage } from "./quality/QualityPage";
import { ScenesPage } from "./scenes/ScenesPage";
import { SettingsPage } from "./settings/SettingsPage";

const PAGES: { path: string; tab?: string; least: Role; Page: ComponentType<Standing> }[] = [
  { path: "", tab: "Overview", least: "analyst", Page: OverviewPage },
  { path: "/scenes", tab: "Scenes", least: "analyst", Page: ScenesPage },
  { path: "/scenes/add", least: "admin", Page: AddScenesPage },
  { path: "/areas", tab: "Areas", least: "admin", Page: AreasPage },
  { path: "/labels", tab: "Labels", least: "reviewer", Page: LabelsPage },
  { path: "/labels/import", least: "admin", Page: ImportPage },
  { path: "/quality", tab: "Quality", least: "reviewer", Page: QualityPage },
  { path: "/models", tab: "Models", least: "analyst", Page: ModelsPage },
  { path: "/predictions", tab: "Predictions", least: "reviewer", Page: PredictionsPage },
  { path: "/jobs", tab: "Jobs", least: "analyst", Page: JobsPage },
  { path: "/members", tab: "Members", least: "admin", Page: MembersPage },
  { path: "/audit", tab: "Audit", least: "admin", Page: ProjectAuditPage },
  { path: "/settings", tab: "Settings", least: "admin", Page: SettingsPage },
];

export default function ProjectPage({ project }: { project: Project }) {
  useQuery({ ...projectQuery(project.id), refetchInterval: 10_000 }); // keeps the role and the next run current
  const query = useQuery({ ...statusQuery(project.id), refetchInterval: 1500 });
  return (
    <Loaded query={query}>
      {(status) => (
        <Shell
          title={project.name}
          badge={<SyntheticBadge project={project} />}
          tabs={<Tabs project={project} />}
        >
          <Failure error={query.error}>What is shown may be out of date.</Failure>
          <Switch>
            {PAGES.map(({ path, least, Page }) => (
              <Route key={path} path={pathIn(project, path)}>
                {hasRole(project, least) ? (
                  <Page project={project} status={status} />
                ) : (
                  <Empty>
                    This page takes the role {least}, and yours is {project.role}. Ask an admin of the
                    project.
                  </Empty>
                )}
              </Route>
            ))}
            <Route>
              <Empty>This project has no page at this address.</Empty>
            </Route>
          </Switch>
        </Shell>
      )}
    </Loaded>
  );
}

function Tabs({ project }: { project: Project }) {
  const [location] = useLocation();
  const tabs = PAGES.filter(({ tab, least }) => tab && hasRole(project, least));
  const current = tabs.findLast(({ path }) => location.startsWith(pathIn(project, path)));
  return (
    <Group justify="space-between" wrap="nowrap" align="flex-start">
      <nav className={classes.tabs} aria-label="Project">
        {tabs.map((page) => (
          <Link
            key={page.path}
            href={pathIn(project, page.path)}
            aria-current={page === current ? "page" : undefined}
          >
            {page.tab}
          </Link>
        ))}
      </nav>
      <Button
        component={Link}
        href={pathIn(project, "/label")}
        size="xs"
        fz="sm"
        flex="none"
        leftSection={<PenLine size={14} />}
      >
        Label
      </Button>
    </Group>
  );
}
