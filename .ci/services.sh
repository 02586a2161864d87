# The servers that tests need, on loopback, with their files in $scratch.

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# PostgreSQL refuses to run as root.
as_postgres() { if [ "$(id -u)" = 0 ]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi; }

free_port() { python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'; }

install_packages() {
  local package missing=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  if [ ${#missing[@]} -gt 0 ]; then
    as_root apt-get update -qq
    # SYSTEMD_OFFLINE keeps the packages from starting their own servers.
    as_root env SYSTEMD_OFFLINE=1 DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
  fi
}

start_postgresql() {
  local port folder=$scratch/postgresql
  postgresql_bin=$(ls -d /usr/lib/postgresql/*/bin | sort -V | tail -1)
  port=$(free_port)
  mkdir "$folder"
  [ "$(id -u)" != 0 ] || chown postgres "$folder"
  as_postgres "$postgresql_bin/initdb" -D "$folder/data" -U postgres -A trust -E UTF8 --locale=C.UTF-8 -N >/dev/null
  as_postgres "$postgresql_bin/pg_ctl" start -s -D "$folder/data" -l "$folder/log" \
    -o "-F -h 127.0.0.1 -p $port -k $folder -c max_connections=300"
  export TEST_POSTGRESQL_URL=postgres://postgres@127.0.0.1:$port/postgres
}

# Debian 12 has none. Tests start and kill their own servers, so it is only put on the path.
install_valkey() {
  command -v valkey-server >/dev/null && return
  micromamba create --quiet --yes --prefix "$scratch/valkey" --channel conda-forge valkey-server
  mkdir "$scratch/valkey-bin"
  ln -s "$scratch/valkey/bin/valkey-server" "$scratch/valkey-bin/"
  export PATH=$PATH:$scratch/valkey-bin
}

# In an environment of its own, so that its libraries do not meet ours.
install_wallabag_client() {
  export TEST_WALLABAG_CLIENT=$scratch/wallabag-client
  python3 -m venv "$TEST_WALLABAG_CLIENT"
  "$TEST_WALLABAG_CLIENT/bin/pip" install --quiet --disable-pip-version-check wallabag-client==1.8.12
}

stop_services() {
  [ -z "${postgresql_bin:-}" ] || as_postgres "$postgresql_bin/pg_ctl" stop -s -D "$scratch/postgresql/data" -m immediate
}
