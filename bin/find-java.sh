# Sourced. Sets $java, and $class_archive_name, which is specific to that JVM. Exits unless it is Java 25 or later.
fail() {
  echo "piececast: $1" >&2
  exit 1
}

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
executable=$(command -v "$java") || fail "cannot run $java. Install Java 25 or later, or set JAVA_HOME."
executable=$(readlink -f "$executable")
class_archive_name=classes-$(ls -lLi "$executable" | cksum | cut -d ' ' -f 1).jsa

# Reads the release file, since "java -version" would start a JVM. A version manager's shim has none, and is not checked.
java_home=${executable%/bin/*}
release_file=${java_home%/jre}/release
if [ -r "$release_file" ]; then
  while IFS='="' read -r key _ version _ || [ -n "$key" ]; do
    if [ "$key" = JAVA_VERSION ] && [ "${version%%[!0-9]*}" -lt 25 ]; then
      fail "$executable is Java $version. Install Java 25 or later, or set JAVA_HOME to it."
    fi
  done <"$release_file"
fi
