import { render, type VNode } from 'preact';
import type { QuotaCalls, QuotaModel } from '../../quota/protocol.ts';
import { callerOf, useModel } from '../host.ts';
import { Account } from './account.tsx';
import { Spending } from './spending.tsx';

const call = callerOf<QuotaCalls>();

function Quota(): VNode | null {
  const fleets = useModel<QuotaModel>()?.fleets;
  if (!fleets) return null;
  return (
    <main class="quota">
      {fleets.every(({ accounts }) => accounts.length === 0) && <p class="hint">No ship is ready yet.</p>}
      {fleets.map(({ folder, name, accounts, workedMs }) => (
        <div key={folder}>
          {fleets.length > 1 && <h1 class="clip">{name}</h1>}
          {accounts.map((account) => (
            <Account
              key={account.ships[0]}
              account={account}
              onSignIn={(ship) => void call('signIn', { folder, ship })}
            />
          ))}
          <Spending version={workedMs} load={() => call('spending', { folder })} />
        </div>
      ))}
    </main>
  );
}

render(<Quota />, document.body);
