
docxword2013-12-23T23:15:00Z*H!
Oferta na renowację ławek�"its author gave it a heading style*?"=
;Cena za jedną ławkę wynosi 640 zł i obejmuje transport.*"" 
Prace potrwają trzy tygodnie.2+
skipped-contenthidden text was left out