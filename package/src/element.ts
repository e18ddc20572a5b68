// `wavescope/element`: defines <wavescope-shader>. The package has no playground, so the element links to the one that
// its `playground` attribute names.

import { defineElement } from "./embed/element.js";

defineElement();
