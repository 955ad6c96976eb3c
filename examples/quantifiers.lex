# "every student reads a book" has two readings: a book each, or one book for all.
:- S, NP, N

Subject :: S/(S\NP)
Object  :: (S\NP)\((S\NP)/NP)    # takes the verb, and so falls under the subject
Wide    :: S\(S/NP)              # takes the subject and the verb, composed

every => Subject/N {\P Q.all x.(P(x) -> Q(x))}
every => Object/N  {\P R y.all x.(P(x) -> R(x,y))}
every => Wide/N    {\P Q.all x.(P(x) -> Q(x))}
a     => Subject/N {\P Q.exists y.(P(y) & Q(y))}
a     => Object/N  {\P R x.exists y.(P(y) & R(y,x))}
a     => Wide/N    {\P Q.exists y.(P(y) & Q(y))}

student => N {\x.student(x)}
book    => N {\x.book(x)}
Mary    => NP {mary}
reads   => (S\NP)/NP {\y x.read(x,y)}
sleeps  => S\NP {\x.sleep(x)}
