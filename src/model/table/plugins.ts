export interface TablePlugin {
  name: string;
  /** `name@marketplace`. */
  key?: string;
  /** `CLAUDE_PLUGIN_ROOT`, as an output path. */
  root: string;
  /** The defaults of its options. */
  defaults?: Record<string, string>;
}

/** The values that a person saved for a plugin's options. Only personal tables have them. */
export interface TablePluginOptions {
  /** The plugin's name. */
  plugin: string;
  values: Record<string, string>;
}
