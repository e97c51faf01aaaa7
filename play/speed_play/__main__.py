import sys

from speed_play.cli import main

if __name__ == "__main__":
    sys.exit(main())
