import { graphqlRoute } from "../graphql/execute.js";
import { actionRoutes } from "./actions.js";
import { appRoutes } from "./apps.js";
import { checkRoutes } from "./checks.js";
import { contentRoutes } from "./contents.js";
import { gitDataRoutes } from "./git-data.js";
import { issueRoutes } from "./issues.js";
import { pullRoutes } from "./pulls.js";
import { repoRoutes } from "./repos.js";
import { webRoutes } from "./web.js";

/** The first match wins, so checks (`commits/{ref}/check-runs`) come before repositories (`commits/{ref}`). */
export const ROUTES = [
  graphqlRoute,
  ...issueRoutes,
  ...checkRoutes,
  ...pullRoutes,
  ...repoRoutes,
  ...contentRoutes,
  ...gitDataRoutes,
  ...actionRoutes,
  ...appRoutes,
  ...webRoutes,
];
