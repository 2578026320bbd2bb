/** Text that the runtime gives the model: at the start, unless `folder` or `paths` hold it back. */
export interface TableInstruction {
  /** The source path with links resolved. Absent for a paragraph of our own. */
  file?: string;
  /** The project folder whose files bring it in. */
  folder?: string;
  /** Gitignore-style patterns, from `folder` or the project, for the files that bring it in. */
  paths?: string[];
  /** One line an element, so that a change is a small diff. Absent for a file that is read in place. */
  lines?: string[];
}
