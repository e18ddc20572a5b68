// `npm run site` is Trunk's last step. `npm run site -- package SITE FOLDER` lays out the npm package.

import { writePackage } from "./package.js";
import { finishSite } from "./site.js";

const [action, site, folder] = process.argv.slice(2);
const { TRUNK_STAGING_DIR, TRUNK_PROFILE } = process.env;

if (action === "package" && site && folder) await writePackage(site, folder);
else if (TRUNK_STAGING_DIR) await finishSite(TRUNK_STAGING_DIR, TRUNK_PROFILE === "release");
else throw new Error("this is a step of `cargo xtask build` and `cargo xtask package`");
