from rubricate.cli.main import main

main()
