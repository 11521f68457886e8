AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: foura-mcp, an MCP server that gives AI agents web access

Parameters:
  Stage:
    Type: String
    Default: dev
    AllowedPattern: "[a-z][a-z0-9-]{0,19}"
    Description: Names the function and its SSM parameters, which are under /foura-mcp/STAGE.
  Backend:
    Type: String
    Default: foura
    AllowedValues: [foura, direct]
    Description: The FourA API, or the built-in engine, which needs no account.
  Browser:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Use the browser function of functions/browser/template.yaml, which `make deploy` then deploys too.
  Tools:
    Type: String
    Default: ""
    Description: The only tools to offer, separated by commas, as in read,crawl. Empty means all that can work.
  AllowedHosts:
    Type: String
    Default: ""
    Description: Host names to answer to besides the Function URL's own, separated by commas.
  AllowedOrigins:
    Type: String
    Default: ""
    Description: Web origins that may call, separated by commas. They replace the default list.
  Passthrough:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Let anyone call with a FourA key of their own.
  Budget:
    Type: String
    Default: ""
    Description: The credits that each token may spend unless it has a budget of its own, as in 5000/month or 200/day.
  TotalBudget:
    Type: String
    Default: ""
    Description: The credits that all tokens together may spend, as in 50000/month.
  Rate:
    Type: String
    Default: ""
    Description: The tool calls that each token may make in a minute unless it has a rate of its own.
  Holds:
    Type: String
    Default: ""
    Description: Changes to the credits reserved before each request, as in browser:30,auto:500,search:2.
  AllowedSites:
    Type: String
    Default: ""
    Description: The only sites that may be fetched, separated by commas. Each covers its subdomains.
  BlockedSites:
    Type: String
    Default: ""
    Description: Sites that may not be fetched, separated by commas. Each covers its subdomains.
  SignIn:
    Type: String
    Default: "off"
    AllowedValues: ["off", token, oidc]
    Description: OAuth sign-in for clients that take only a URL, with a token or invitation, or at your identity provider.
  SignInAllowed:
    Type: String
    Default: ""
    Description: With SignIn=oidc, the email addresses and domains that may sign in, separated by commas.
  SignInRedirects:
    Type: String
    Default: ""
    Description: The redirect URLs of OAuth clients that are not built in, separated by commas.
  SignInIssuer:
    Type: String
    Default: ""
    Description: The origin that clients use, as in https://mcp.example.com, if a proxy stands before the Function URL.
  MaxConcurrency:
    Type: Number
    Default: 0
    MinValue: 0
    Description: The most calls at once, or 0 for no cap. A new AWS account has no concurrency to reserve.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 180, 365]
  AlarmEmail:
    Type: String
    Default: ""
    Description: Where to write when calls keep failing at FourA or in the server, or 80% of TotalBudget is spent. Empty means no alarm.

Conditions:
  HasBrowser: !Equals [!Ref Browser, "true"]
  HasOrigins: !Not [!Equals [!Ref AllowedOrigins, ""]]
  HasAllowedSites: !Not [!Equals [!Ref AllowedSites, ""]]
  HasBlockedSites: !Not [!Equals [!Ref BlockedSites, ""]]
  HasCap: !Not [!Equals [!Ref MaxConcurrency, "0"]]
  HasAlarm: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasBudgetAlarm: !And [!Condition HasAlarm, !Not [!Equals [!Ref TotalBudget, ""]]]

Resources:
  McpFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: makefile
    Properties:
      FunctionName: !Sub foura-mcp-${Stage}
      CodeUri: .
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [arm64]
      MemorySize: 512 # From the peaks in docs/performance.md.
      Timeout: 200 # foura_auto may take 180 s.
      ReservedConcurrentExecutions: !If [HasCap, !Ref MaxConcurrency, !Ref AWS::NoValue]
      Role: !GetAtt McpRole.Arn
      LoggingConfig:
        LogGroup: !Ref Logs
      # The function checks credentials and does CORS itself. SAM adds the URL's
      # invoke permissions only when NONE is written literally.
      FunctionUrlConfig:
        AuthType: NONE
        InvokeMode: BUFFERED
      Environment:
        Variables:
          FOURA_MCP_SSM_PREFIX: !Sub /foura-mcp/${Stage}
          FOURA_MCP_BACKEND: !Ref Backend
          FOURA_MCP_BROWSER_FUNCTION: !If [HasBrowser, !Sub "foura-browser-${Stage}", ""]
          FOURA_MCP_TOOLS: !Ref Tools
          FOURA_MCP_PASSTHROUGH: !Ref Passthrough
          FOURA_MCP_PAYLOADS_BUCKET: !Ref Payloads
          FOURA_MCP_STATE_TABLE: !Ref State
          FOURA_MCP_BUDGET: !Ref Budget
          FOURA_MCP_TOTAL_BUDGET: !Ref TotalBudget
          FOURA_MCP_RATE: !Ref Rate
          FOURA_MCP_HOLDS: !Ref Holds
          FOURA_MCP_SIGN_IN: !Ref SignIn
          FOURA_MCP_SIGN_IN_ALLOWED: !Ref SignInAllowed
          FOURA_MCP_SIGN_IN_REDIRECTS: !Ref SignInRedirects
          FOURA_MCP_SIGN_IN_ISSUER: !Ref SignInIssuer
          # Empty here, and declared so that every version of `sam local invoke --env-vars` can set them.
          FOURA_API_KEY: ""
          FOURA_API_BASE: ""
          FOURA_MCP_TOKENS: ""
          FOURA_MCP_ALLOWED_HOSTS: ""
          FOURA_MCP_ALLOWED_ORIGINS: ""
          FOURA_MCP_ALLOWED_NETWORKS: ""
          FOURA_MCP_PROXIES: ""
          FOURA_MCP_SEARCH: ""
          FOURA_MCP_SEARCH_BASE: ""
          FOURA_MCP_OIDC: ""

  McpRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: foura-mcp
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt Logs.Arn
              # Named as text, since a reference to the hosts parameter would be a cycle.
              # SSM's default key lets the account decrypt through SSM without a KMS grant.
              - Effect: Allow
                Action: ssm:GetParameters
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/foura-mcp/${Stage}/*
              - Effect: Allow
                Action: [s3:GetObject, s3:PutObject, s3:DeleteObject]
                Resource: !Sub ${Payloads.Arn}/*
              # Without this, S3 reports a missing payload as AccessDenied.
              - Effect: Allow
                Action: s3:ListBucket
                Resource: !GetAtt Payloads.Arn
              # A transaction needs only the actions that it is made of.
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:UpdateItem, dynamodb:DeleteItem]
                Resource: !GetAtt State.Arn
              - !If
                - HasBrowser
                - Effect: Allow
                  Action: lambda:InvokeFunction
                  Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:foura-browser-${Stage}
                - !Ref AWS::NoValue

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /aws/lambda/foura-mcp-${Stage}
      RetentionInDays: !Ref LogRetentionDays

  BrowserLogs:
    Type: AWS::Logs::LogGroup
    Condition: HasBrowser
    Properties:
      LogGroupName: !Sub /aws/lambda/foura-browser-${Stage}
      RetentionInDays: !Ref LogRetentionDays

  HostsParameter:
    Type: AWS::SSM::Parameter
    Properties:
      Name: !Sub /foura-mcp/${Stage}/allowed-hosts
      Type: String
      Value: !Join [",", [!Select [2, !Split ["/", !GetAtt McpFunctionUrl.FunctionUrl]], !Ref AllowedHosts]]

  # The token commands read this, to print the right URL and to refuse what the mode cannot use.
  SignInParameter:
    Type: AWS::SSM::Parameter
    Properties:
      Name: !Sub /foura-mcp/${Stage}/sign-in
      Type: String
      Value: !Sub ${SignIn},${SignInIssuer}

  OriginsParameter:
    Type: AWS::SSM::Parameter
    Condition: HasOrigins
    Properties:
      Name: !Sub /foura-mcp/${Stage}/allowed-origins
      Type: String
      Value: !Ref AllowedOrigins

  AllowedSitesParameter:
    Type: AWS::SSM::Parameter
    Condition: HasAllowedSites
    Properties:
      Name: !Sub /foura-mcp/${Stage}/allowed-sites
      Type: String
      Value: !Ref AllowedSites

  BlockedSitesParameter:
    Type: AWS::SSM::Parameter
    Condition: HasBlockedSites
    Properties:
      Name: !Sub /foura-mcp/${Stage}/blocked-sites
      Type: String
      Value: !Ref BlockedSites

  # Tokens, their limits and their usage. The token commands find it by its name.
  State:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: !Sub foura-mcp-${Stage}
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: kind, AttributeType: S}
        - {AttributeName: id, AttributeType: S}
      KeySchema:
        - {AttributeName: kind, KeyType: HASH}
        - {AttributeName: id, KeyType: RANGE}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  Payloads:
    Type: AWS::S3::Bucket
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      # A day is the least that S3 counts. The function refuses a payload after an hour.
      LifecycleConfiguration:
        Rules:
          - Status: Enabled
            ExpirationInDays: 1

  PayloadsPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Payloads
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Payloads.Arn, !Sub "${Payloads.Arn}/*"]
            Condition:
              Bool: {aws:SecureTransport: "false"}

  AlarmTopic:
    Type: AWS::SNS::Topic
    Condition: HasAlarm
    Properties:
      Subscription:
        - {Protocol: email, Endpoint: !Ref AlarmEmail}

  FaultAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasAlarm
    Properties:
      AlarmDescription: Five or more calls in five minutes failed at FourA or in the server.
      Namespace: foura-mcp
      MetricName: faults
      Dimensions:
        - {Name: function, Value: !Ref McpFunction}
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 5
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  # Missing settings, a crash and a timeout end before any call is logged.
  OutageAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasAlarm
    Properties:
      AlarmDescription: The Function URL answered 5xx five or more times in five minutes.
      Namespace: AWS/Lambda
      MetricName: Url5xxCount
      Dimensions:
        - {Name: FunctionName, Value: !Ref McpFunction}
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 5
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  BudgetAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasBudgetAlarm
    Properties:
      AlarmDescription: At least 80% of the total budget is spent. `foura-mcp usage` shows by whom.
      Namespace: foura-mcp
      MetricName: total_budget_used
      Dimensions:
        - {Name: function, Value: !Ref McpFunction}
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 80
      ComparisonOperator: GreaterThanOrEqualToThreshold
      # The figure comes with each call. A quiet hour must not clear the alarm, or it would write again.
      TreatMissingData: ignore
      AlarmActions: [!Ref AlarmTopic]

Outputs:
  Endpoint:
    Description: The URL to give to MCP clients.
    Value: !Sub ${McpFunctionUrl.FunctionUrl}mcp
  Backend:
    Value: !Ref Backend
  Browser:
    Value: !Ref Browser
  SignIn:
    Value: !Ref SignIn
  PayloadsBucket:
    Value: !Ref Payloads
