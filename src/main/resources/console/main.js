import { greet, server } from './api/server.js';
import { useDevAccount } from './api/session.js';
import { signIn } from './pages/sign-in.js';
import { openShell } from './shell.js';
import { problem } from './ui/blocks.js';
import { applyTheme } from './ui/theme.js';

applyTheme();
try {
  await greet();
  if (server.dev) {
    useDevAccount();
  } else {
    await signIn(document.body);
  }
  openShell(document.body);
} catch (error) {
  document.body.replaceChildren(problem(error));
}
