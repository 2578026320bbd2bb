/** Codex spells a server's name differently in tool names; hooks and rules use Claude's spelling. */
export interface TableServer {
  /** `my-srv`, or `plugin:<plugin>:<server>`. */
  name: string;
  /** The key under `[mcp_servers]`. */
  codexName: string;
}
