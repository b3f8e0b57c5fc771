from udparse.cli.main import main

main()
