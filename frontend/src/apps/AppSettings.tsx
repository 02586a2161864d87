import "./apps.css";
import { useState } from "preact/hooks";
import { api, dataOf } from "../api/client";
import { t } from "../i18n";
import { useLoaded } from "../ui/hooks";
import { Failure, Skeleton } from "../ui/Placeholder";
import type { Client } from "./clients";
import { KeySection } from "./KeySection";
import { ClientSelect, ClientSetUp, TokenSetUp } from "./SetUp";

export function AppSettings() {
  const { value: keys, error, reload } = useLoaded(() => dataOf(api.GET("/api/keys")));
  const [client, setClient] = useState<Client>("netNewsWire");
  if (!keys) return error ? <Failure error={error} retry={reload} /> : <Skeleton />;
  return (
    <>
      <KeySection
        kind="app-password"
        keys={keys}
        reload={reload}
        defaultName={t().apps.clients[client].name}
        chooser={<ClientSelect value={client} onChange={setClient} />}
        setUp={(password) => <ClientSetUp client={client} password={password} />}
      />
      <KeySection
        kind="api-token"
        keys={keys}
        reload={reload}
        setUp={(token) => <TokenSetUp token={token} />}
      />
    </>
  );
}
