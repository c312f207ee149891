from cnstudy.cli import main

main()
