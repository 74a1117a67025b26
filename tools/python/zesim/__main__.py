from zesim.command import main

main()
