import type { JsonObject } from '../base/json.ts';
import { DRILL_MODEL, DRILL_REFUSAL } from '../model/protocol.ts';
import type { Check } from '../model/verification.ts';
import type { AppServer } from './codex-process.ts';
import { type CodexListing, type ListedHook, startThread, withServersOff } from './probe.ts';
import { problem, quoted } from './problems.ts';
import { type ScriptedModel, withScriptedModel } from './scripted-model.ts';
import * as z from 'zod/mini';

interface Drill {
  /** What the entry is asked to refuse. */
  canary: string;
  /** What the scripted model answers. */
  reply: JsonObject;
  /** How many requests the model gets when the refusal lands. The last one carries it. */
  requests: number;
}

const MESSAGE = { type: 'message', id: 'drill', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
const CALL = { type: 'function_call', call_id: 'drill', name: 'exec_command', arguments: '{"cmd":"echo canary"}' };

/** By Codex's name for the event. */
const DRILLS: Partial<Record<string, Drill>> = {
  preToolUse: { canary: 'a tool call', reply: CALL, requests: 2 },
  userPromptSubmit: { canary: 'a prompt', reply: MESSAGE, requests: 0 },
  stop: { canary: 'the end of a turn', reply: MESSAGE, requests: 2 },
};

const HookRun = z.object({ threadId: z.string(), run: z.object({ entries: z.array(z.object({ text: z.string() })) }) });

/** Codex runs an administrator's hooks whatever a conversation's config says, so with those there is no drill. */
export function hasManagedHooks({ hooks }: CodexListing): boolean {
  return hooks.some(({ isManaged }) => isManaged);
}

/** Has Codex put a canary through each of these entries, one conversation each. The checks go by the entry's key. */
export async function drillEntries(
  server: AppServer,
  cwd: string,
  listing: CodexListing,
  entries: ListedHook[],
): Promise<Map<string, Check>> {
  const checks = entries.flatMap((entry) => {
    const drill = DRILLS[entry.eventName];
    if (!drill) return [];
    return withScriptedModel(drill.reply, async (model): Promise<[string, Check]> => {
      const said = await takeTurn(server, cwd, configFor(entry, listing, model));
      return [entry.key, checkOf(entry, drill, said, model.requests)];
    });
  });
  return new Map(await Promise.all(checks));
}

/** Of all that the person has set up to run, only this entry stays on. */
function configFor(entry: ListedHook, listing: CodexListing, { url }: ScriptedModel): JsonObject {
  const others = listing.hooks.filter(({ key }) => key !== entry.key);
  const provider = { name: 'drill', base_url: url, wire_api: 'responses', request_max_retries: 0 };
  return {
    ...withServersOff(listing, []),
    features: { shell_tool: true, unified_exec: true, code_mode_only: false, shell_snapshot: false, memories: false },
    hooks: { state: Object.fromEntries(others.map(({ key }) => [key, { enabled: false }])) },
    notify: [],
    model: DRILL_MODEL,
    model_providers: { [DRILL_MODEL]: { ...provider, stream_max_retries: 0 } },
  };
}

/** Resolves to what the entry said, as Codex read it. */
async function takeTurn(server: AppServer, cwd: string, config: JsonObject): Promise<string[]> {
  const { thread, modelProvider } = await startThread(server, {
    cwd,
    config,
    modelProvider: DRILL_MODEL,
    approvalPolicy: 'never',
  });
  if (modelProvider !== DRILL_MODEL) throw new Error(`it would send the drill to the provider ${modelProvider}`);
  await Promise.all([
    server.notified('turn/completed', ({ threadId }) => threadId === thread.id),
    server.request('turn/start', { threadId: thread.id, input: [{ type: 'text', text: 'This is a drill.' }] }),
  ]);
  return server.notifications
    .filter(({ method }) => method === 'hook/completed')
    .flatMap(({ params }) => HookRun.safeParse(params).data ?? [])
    .filter(({ threadId }) => threadId === thread.id)
    .flatMap(({ run }) => run.entries.map(({ text }) => text));
}

function checkOf({ sourcePath }: ListedHook, drill: Drill, said: string[], requests: string[]): Check {
  const arrived = requests.at(-1) ?? said.join('\n');
  if (requests.length === drill.requests && arrived.includes(DRILL_REFUSAL)) return { name: 'drill' };
  const heard = said.length > 0 ? `Codex got: ${quoted(said.join(' '))}.` : 'Codex got no answer that it can read.';
  const message = `In a drill, our entry in ${sourcePath} was to refuse ${drill.canary}, and that refusal did not arrive. ${heard}`;
  return { name: 'drill', problem: problem('drill-failed', message) };
}
