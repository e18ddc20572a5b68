// What the build tells the service worker.

export interface Release {
  /** The hash of every file. */
  id: string;
  /** The hashed folder. */
  assets: string;
  /** Paths from the site's root. Those in the hashed folder have their digest, as `fetch` checks it. */
  files: { path: string; integrity?: string }[];
  /** The files that lead into the hashed folder. */
  entries: string[];
}
