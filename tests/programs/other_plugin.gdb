# Someone else's plugin for GDB, which uses every way in that jitscope does, and one of its names.
python
import gdb.unwinder
from gdb.FrameDecorator import FrameDecorator

used = set()

class Unwinder(gdb.unwinder.Unwinder):
    def __call__(self, frame):
        used.add("unwinder")

class Filter:
    name, priority, enabled = "theirs", 50, True

    def filter(self, frames):
        used.add("filter")
        return map(FrameDecorator, frames)

class Command(gdb.Command):
    def invoke(self, argument, from_tty):
        print("their gcinfo")

def report():
    print(*sorted(used))

gdb.unwinder.register_unwinder(None, Unwinder("theirs"))
gdb.frame_filters["theirs"] = Filter()
gdb.pretty_printers.append(lambda value: used.add("printer"))
gdb.events.stop.connect(lambda event: used.add("stop"))
Command("gcinfo", gdb.COMMAND_USER)
end

define hook-stop
  if $pc != 0
    python
for word in ["their stop hook"]:
    print(word)
    end
  else
    echo never\n
  end
end

define hook-next
  echo their next hook\n
end
