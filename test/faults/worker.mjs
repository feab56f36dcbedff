import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { AgentError, defineAdapter } from 'agent-fleet';

/**
 * Makes three edits, and notes each in $HOME/edits once it is made. After each it runs the command `pause`.
 * It picks up where it was, and notes in $HOME/doubles if another agent is at work on the same mission.
 */
const WORK = `
exec 9>"$HOME/busy-$FLEET_MISSION_ID"
flock -n 9 || echo "$FLEET_MISSION_ID" >> "$HOME/doubles"
setsid sleep 600 >/dev/null 2>&1 9>&- &
for part in 1 2 3; do
  file="$FLEET_MISSION_ID-$part.txt"
  grep -qx "$file" "$HOME/edits" && continue
  echo "$file" > "$file" || exit 1
  echo "$file" >> "$HOME/edits"
  $PAUSE
done`;

export default ({ pause = 'true' }) =>
  defineAdapter({
    vendor: 'worker',
    capabilities: { resume: true },
    async runTurn({ emit, signal }) {
      emit({ type: 'session', conversationId: 'only' });
      emit({ type: 'text', text: 'Make three edits' });
      const env = { ...process.env, PAUSE: pause };
      const [code, killedBy] = await once(
        spawn('sh', ['-c', WORK, 'worker-agent'], { env, signal, stdio: 'ignore' }),
        'exit',
      );
      if (code !== 0)
        throw new AgentError(killedBy ? 'died' : 'other', `The agent ended with ${killedBy ?? code}.`);
    },
  });
