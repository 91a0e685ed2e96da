<scalastyle>
  <name>statstore</name>
  <check level="error" enabled="true" class="org.scalastyle.file.FileTabChecker"/>
  <check level="error" enabled="true" class="org.scalastyle.file.WhitespaceEndOfLineChecker"/>
  <check level="error" enabled="true" class="org.scalastyle.file.NewLineAtEofChecker"/>
  <check level="error" enabled="true" class="org.scalastyle.file.FileLineLengthChecker">
    <parameters><parameter name="maxLineLength">100</parameter></parameters>
  </check>
  <check level="error" enabled="true" class="org.scalastyle.file.FileLengthChecker">
    <parameters><parameter name="maxFileLength">400</parameter></parameters>
  </check>
  <check level="error" enabled="true" class="org.scalastyle.scalariform.MethodLengthChecker">
    <parameters><parameter name="maxLength">50</parameter></parameters>
  </check>
  <check level="error" enabled="true" class="org.scalastyle.scalariform.ParameterNumberChecker">
    <parameters><parameter name="maxParameters">6</parameter></parameters>
  </check>
  <check level="error" enabled="true" class="org.scalastyle.scalariform.ClassNamesChecker">
    <parameters><parameter name="regex">[A-Z][A-Za-z]*</parameter></parameters>
  </check>
  <check level="error" enabled="true" class="org.scalastyle.scalariform.ObjectNamesChecker">
    <parameters><parameter name="regex">[A-Z][A-Za-z]*</parameter></parameters>
  </check>
  <check level="error" enabled="true" class="org.scalastyle.scalariform.MethodNamesChecker">
    <parameters><parameter name="regex">^[a-z][A-Za-z]*$</parameter></parameters>
  </check>
  <check level="error" enabled="true" class="org.scalastyle.scalariform.PublicMethodsHaveTypeChecker"/>
  <check level="error" enabled="true" class="org.scalastyle.scalariform.EqualsHashCodeChecker"/>
  <check level="error" enabled="true" class="org.scalastyle.scalariform.CovariantEqualsChecker"/>
  <check level="error" enabled="true" class="org.scalastyle.scalariform.SimplifyBooleanExpressionChecker"/>
  <check level="error" enabled="true" class="org.scalastyle.scalariform.StructuralTypeChecker"/>
  <check level="error" enabled="true" class="org.scalastyle.scalariform.NotImplementedErrorUsage"/>
  <check level="error" enabled="true" class="org.scalastyle.scalariform.SpacesAfterPlusChecker"/>
  <check level="error" enabled="true" class="org.scalastyle.scalariform.SpacesBeforePlusChecker"/>
  <check level="error" enabled="true" class="org.scalastyle.scalariform.SpaceAfterCommentStartChecker"/>
  <check level="error" enabled="true" class="org.scalastyle.file.RegexChecker">
    <parameters><parameter name="regex">println</parameter></parameters>
  </check>
</scalastyle>
