from recross._cli.main import main

main()
