import "./styles/index.css";
import { render } from "preact";
import { App } from "./shell/App";

// Fetched beside the session, not after it. The page reports a failure when it imports it too.
if (location.pathname === "/lineage") import("./explorer/ExplorerPage").catch(() => {});

const root = document.getElementById("app");
if (root) render(<App />, root);
