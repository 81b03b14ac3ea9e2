# Usage: sh warm-up.sh JAVA CLASSPATH CLASS_ARCHIVE
# Writes a class-data archive of the classes that a transfer on loopback loads. It is valid for one JVM and class path.
set -u
java=$1 classpath=$2 class_archive=$3

# The training run must not bind the addresses and ports that are configured for real commands.
unset JDK_JAVA_OPTIONS $(env | sed -n 's/^\(PIECECAST_[A-Z0-9_]*\)=.*/\1/p')

if work=$(mktemp -d "$class_archive.XXXXXX"); then
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' INT TERM
  {
    "$java" "@${0%/*}/jvm.options" "-XX:DumpLoadedClassList=$work/list" -cp "$classpath" io.piececast.cli.TrainingRun "$work" &&
      "$java" -Xshare:dump "-XX:SharedClassListFile=$work/list" "-XX:SharedArchiveFile=$work/new" -cp "$classpath"
  } </dev/null >"$work/log" 2>&1 && mv -f "$work/new" "$class_archive" && exit
  tail -n 5 "$work/log" >&2
fi
echo "piececast: cannot make $class_archive. The commands work without it." >&2
[ -f "$class_archive" ]
