import type { Project, Role } from "@/api/types";

/** Weakest first. */
export const ROLES: Record<Role, string> = { analyst: "Analyst", reviewer: "Reviewer", admin: "Admin" };

export function hasRole(project: Project, least: Role): boolean {
  const order = Object.keys(ROLES);
  return order.indexOf(project.role) >= order.indexOf(least);
}
